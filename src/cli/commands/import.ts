import { importStudy } from '../../study/transfer.js';
import { counted } from '../../text.js';
import { type Command, EXIT } from '../command.js';
import { cacheOf, withStore } from '../study.js';

const quoted = (word: string): string => (/^[\w./:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

export const run: Command = async (flags, terminal) => {
  const cache = cacheOf(flags);
  const { cohort, source, wasThere, cells, bodies } = await withStore(cache, (store) =>
    importStudy(flags.subject, store, 'cohort', flags.signal),
  );
  terminal.summary({ cohort: source, top: cohort.top, cells, bodies, changed: !wasThere }, () => {
    const content = `${counted(cells, 'cell')} and ${counted(bodies, 'body', 'bodies')} of ${counted(cohort.sites.length, 'site')}`;
    terminal.print(
      wasThere ? `${cache} already holds this study. Nothing changed.` : `Imported ${content} into ${cache}.`,
    );
    terminal.print(`To check its published outputs: robots-replay verify --cache ${quoted(cache)} --out FOLDER`);
    terminal.print(
      `To build your own: robots-replay report --cache ${quoted(cache)} --cohort ${quoted(source)}${cohort.top ? ` --top ${cohort.top}` : ''}`,
    );
  });
  return EXIT.done;
};
