/** The other end of `startHelper`. The process ends with the benchmark. */
export function onOrders(getReady: (orders: never) => Promise<unknown>): void {
  process.once('message', (orders) => void getReady(orders as never).then(() => process.send?.('ready')));
  process.once('disconnect', () => process.exit());
}
