import { MemoryLevel } from 'memory-level';
import { Store } from './store.js';
import type { Database } from './table.js';

/** A store that takes no lock and leaves no trace, for questions about one site. */
export const memoryStore = (): Store => new Store(new MemoryLevel() as Database, 'in memory');
