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

export function openSqlite(file: string): Sqlite {
  const database = new Database(file, { timeout: 0 });
  const statements = new Map<string, Database.Statement>();
  const prepared = (sql: string) => {
    const statement = statements.get(sql) ?? database.prepare(sql);
    statements.set(sql, statement);
    return statement;
  };
  return {
    exec: (script) => void database.exec(script),
    run: (sql, ...values) => void prepared(sql).run(values),
    get: <Row>(sql: string, ...values: Value[]) => prepared(sql).get(values) as Row | undefined,
    all: <Row>(sql: string, ...values: Value[]) => prepared(sql).all(values) as Row[],
    transaction: (work) => database.transaction(work)(),
    close: () => void database.close(),
  };
}
