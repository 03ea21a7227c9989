// Linux only. resourceUsage().maxRSS would start from that of the parent process.
const { readFileSync, writeSync } = require('node:fs');

process.on('exit', () => writeSync(2, `peak ${/VmHWM:\s+(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))[1]}\n`));
