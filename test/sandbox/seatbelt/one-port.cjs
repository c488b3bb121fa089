// Imitates the profile's network rules, for programs that run on Node. Bubblewrap cannot allow a single port.
const net = require('node:net');
const dgram = require('node:dgram');

const allowed = Number(require('node:fs').readlinkSync('/port'));
function refuse() {
  setImmediate(() => this.emit('error', new Error('EPERM')));
  return this;
}

const { connect } = net.Socket.prototype;
net.Socket.prototype.connect = function (...args) {
  const [{ port }] = args.flat();
  return port && Number(port) !== allowed
    ? refuse.call(Object.assign(this, { connecting: true }))
    : connect.apply(this, args);
};
net.Server.prototype.listen = refuse;
dgram.Socket.prototype.send = refuse;
