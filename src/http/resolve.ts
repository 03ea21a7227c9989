import dns from 'node:dns';
import pLimit from 'p-limit';

export interface Address {
  readonly address: string;
  readonly family: number;
}

export type Resolver = (host: string) => Promise<Address[]>;

// getaddrinfo runs on the thread pool that LevelDB and zlib use. Half of it is left to them, whatever DNS does.
const limit = pLimit(Math.max(1, Math.floor((Number(process.env.UV_THREADPOOL_SIZE) || 4) / 2)));

/** The system's resolver, so that hosts files and VPNs work as they do for any other program. */
export const systemResolver: Resolver = (host) =>
  limit(
    () =>
      new Promise((resolve, reject) => {
        dns.lookup(host, { all: true }, (error, addresses) => (error ? reject(error) : resolve(addresses)));
      }),
  );
