export interface Progress {
  readonly step: 'archive' | 'deeper' | 'redirects' | 'commoncrawl' | 'live';
  /** In sites. */
  readonly done: number;
  readonly total: number;
  /** Why work is slower than usual, such as a pause after a 429. */
  readonly note?: string;
}

/** For work that takes time. Aborting loses only the requests in flight. */
export interface Control {
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: Progress) => void;
}
