/** What went wrong, in a word that stays the same between releases. */
export type ErrorCode =
  | 'bad-option'
  | 'bad-file'
  | 'cohort-altered'
  | 'cohort-not-frozen'
  | 'nothing-collected'
  | 'cache-mismatch'
  | 'cache-locked'
  | 'cache-too-new'
  | 'cache-damaged'
  | 'control-failed'
  | 'offline'
  | 'outage'
  | 'cannot-write';

/** A failure that the user can act on: `message` names the cause and `hint` the cure. */
export class RobotsReplayError extends Error {
  override readonly name = 'RobotsReplayError';

  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly hint: string,
    options?: { readonly cause?: unknown },
  ) {
    super(message, options);
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** The `code` of a system error, such as `ENOENT`. */
export const codeOf = (error: unknown): string | undefined =>
  error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;

export function cannotWrite(path: string, cause: unknown): RobotsReplayError {
  const full = /ENOSPC|EDQUOT|No space left|quota/i.test(messageOf(cause));
  return new RobotsReplayError(
    'cannot-write',
    `Cannot write to ${path}: ${full ? 'the disk is full' : messageOf(cause)}.`,
    `${full ? 'Free some space' : 'Check that you may write there'}, or choose another place, and run the command again.`,
    { cause },
  );
}

export function cannotRead(path: string, cause: unknown, hint: string): RobotsReplayError {
  const why = { ENOENT: 'there is no such file', EISDIR: 'it is a folder' }[codeOf(cause) ?? ''] ?? messageOf(cause);
  return new RobotsReplayError('bad-file', `Cannot read ${path}: ${why}.`, hint, { cause });
}
