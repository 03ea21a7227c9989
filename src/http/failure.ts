import { codeOf, messageOf } from '../errors.js';

const FAILURE_KINDS = [
  'dns',
  'refused',
  'no-route',
  'tls',
  'timeout',
  'reset',
  'cut',
  'encoding',
  'proxy',
  'private-address',
  'scheme',
] as const;
export type FailureKind = (typeof FAILURE_KINDS)[number];

export interface Head {
  readonly status: number;
  /** Names in lower case; repeated headers joined by commas. */
  readonly headers: Readonly<Record<string, string | undefined>>;
}

/** A request that got no whole reply. `head` is there if the status and headers did arrive. */
export class HttpFailure extends Error {
  override readonly name = 'HttpFailure';

  constructor(
    readonly kind: FailureKind,
    message: string,
    readonly head?: Head,
  ) {
    super(message);
  }
}

const KIND_BY_CODE: readonly (readonly [RegExp, FailureKind])[] = [
  [/^(ENOTFOUND|EAI_|ENODATA|ESERVFAIL)/, 'dns'],
  [/^ECONNREFUSED$/, 'refused'],
  [/^(ENETUNREACH|EHOSTUNREACH|ENETDOWN|EADDRNOTAVAIL|UND_ERR_CONNECT_TIMEOUT)$/, 'no-route'],
  [/^ETIMEDOUT$/, 'timeout'],
  [/^UND_ERR_(ABORTED|PRX)/, 'proxy'],
  [/TLS|SSL|CERT|^EPROTO$|^UNABLE_TO_/, 'tls'],
];

export function asFailure(error: unknown, head?: Head): HttpFailure {
  if (error instanceof HttpFailure) return new HttpFailure(error.kind, error.message, head);
  const code = codeOf(error) ?? '';
  // Running out of file descriptors or memory is this machine's fault, and must not be recorded against a site.
  if (/^(EMFILE|ENFILE|ENOMEM|ENOBUFS)$/.test(code)) throw error;
  const kind = head ? 'cut' : (KIND_BY_CODE.find(([pattern]) => pattern.test(code))?.[1] ?? 'reset');
  return new HttpFailure(kind, messageOf(error) || code, head);
}
