export const printError = (text: string): void => void process.stderr.write(`${text}\n`);
