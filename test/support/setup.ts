import fc from 'fast-check';
import './loopback-only.cjs';

// SEED=7 npm test tries other cases.
fc.configureGlobal({ seed: Number(process.env.SEED ?? 9309) });
