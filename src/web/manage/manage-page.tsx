export function ManagePage({ channel }: { channel: string }) {
  return <h1>Manage #{channel}</h1>;
}
