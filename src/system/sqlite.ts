import Database from 'libsql';

export type Value = string | number | null;

export interface Sqlite {
  exec(script: string): void;
  run(sql: string, ...values: Value[]): void;
  get<Row>(sql: string, ...values: Value[]): Row | undefined;
  all<Row>(sql: string, ...values: Value[]): Row[];
  transaction(work: () => void): void;
  close(): void;
}

const DAMAGE = /malformed|not a database/;

/** `onDamage` is called when a statement meets a damaged part of the file, before that statement throws. */
export function openSqlite(file: string, onDamage?: () => void): Sqlite {
  const database = new Database(file, { timeout: 0 });
  const statements = new Map<string, Database.Statement>();
  const prepared = (sql: string) => {
    const statement = statements.get(sql) ?? database.prepare(sql);
    statements.set(sql, statement);
    return statement;
  };
  function watched<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      if (DAMAGE.test((error as Error).message)) onDamage?.();
      throw error;
    }
  }
  return {
    exec: (script) => void watched(() => database.exec(script)),
    run: (sql, ...values) => void watched(() => prepared(sql).run(values)),
    get: <Row>(sql: string, ...values: Value[]) =>
      watched(() => prepared(sql).get(values) as Row | undefined),
    all: <Row>(sql: string, ...values: Value[]) => watched(() => prepared(sql).all(values) as Row[]),
    transaction: (work) => watched(database.transaction(work)),
    close: () => void database.close(),
  };
}
