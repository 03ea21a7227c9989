// The product's defaults point at real hosts. Loaded into every test and every command that a test starts, this
// fails a connection or a name look-up that would leave the machine.
const dns = require('node:dns');
const { syncBuiltinESMExports } = require('node:module');
const net = require('node:net');

for (const name of Object.keys(process.env)) {
  if (/^(https?|no|all)_proxy$/i.test(name) && !process.env.TEST_KEEPS_PROXY) delete process.env[name];
}

const isLoopback = (host) => /^(localhost|::1|(::ffff:)?127\.\d+\.\d+\.\d+)$/.test(host);
const refusal = (host, code) => Object.assign(new Error(`tests stay on loopback, and ${host} is not`), { code });

const { lookup } = dns;
dns.lookup = (host, options, callback = options) =>
  isLoopback(host)
    ? lookup(host, callback === options ? {} : options, callback)
    : process.nextTick(callback, refusal(host, 'ENOTFOUND'));
const lookupPromise = dns.promises.lookup;
dns.promises.lookup = (host, options) =>
  isLoopback(host) ? lookupPromise(host, options) : Promise.reject(refusal(host, 'ENOTFOUND'));
syncBuiltinESMExports();

const { connect } = net.Socket.prototype;
net.Socket.prototype.connect = function (...args) {
  const [first, second] = args.flat();
  const host = typeof first === 'object' ? first.host : second;
  if (net.isIP(host) && !isLoopback(host)) {
    this.connecting = true;
    process.nextTick(() => this.destroy(refusal(host, 'ENETUNREACH')));
    return this;
  }
  // A test's own resolver may answer with any address.
  this.on('lookup', (error, address) => {
    if (!error && !isLoopback(address)) this.destroy(refusal(address, 'ENETUNREACH'));
  });
  return connect.apply(this, args);
};
