import { messageOf } from '../../errors.js';
import { serveChecker } from '../../site/web/serve.js';
import { type Command, EXIT } from '../command.js';

export const run: Command = async (flags, terminal) => {
  const { url } = await serveChecker({ ...flags, onError: (error) => terminal.warn(messageOf(error)) });
  terminal.answer({ url }, () => terminal.print(url));
  terminal.note(`The checker is at ${url} until you press Ctrl-C.`);
  return EXIT.done;
};
