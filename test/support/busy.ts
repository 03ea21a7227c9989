import { chance } from '../../src/demo/site.js';
import { DAY, OPEN } from './study.js';

/** A site captured `perDay(day)` times on each day. `dress` changes a capture from a plain 200. */
export const busySite = (domain, perDay, dress = () => ({})) => ({
  domain,
  *captures(from, to) {
    for (let day = Math.floor(from / DAY); day * DAY <= to; day++) {
      const count = Math.floor(perDay(day) + chance(domain, day));
      for (let i = 0; i < count; i++) {
        const time = day * DAY + Math.floor(((i + ((day * 7 + i) % 10) / 10) * DAY) / count);
        if (time >= from && time <= to)
          yield { time, url: `https://${domain}/robots.txt`, status: 200, body: OPEN, ...dress(time) };
      }
    }
  },
});
