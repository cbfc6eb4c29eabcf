import { clientLabel } from '../../../shared/clients/identity';
import { formatBytes, formatCount, formatDateTime } from '../../../shared/format';
import { liveSessions } from '../../core/control/client';
import { dataPaths } from '../../core/paths';
import { JSON_OPTION, type CliCommand } from '../command';
import { healthCell, print, printError, printJson, printTable, right } from '../output';

export const sessions: CliCommand = {
  name: 'sessions',
  summary: 'List recordings, newest first',
  options: [JSON_OPTION],
  examples: ['sessions', `sessions --json | jq -r '.[0].file'`],
  async run({ options }) {
    const { SessionCatalogue } = await import('../../core/sessions/catalogue');
    const paths = dataPaths();
    const { sessions, unreadable } = await new SessionCatalogue(paths).list(await liveSessions(paths));
    for (const { file, reason } of unreadable) printError(`warning: Cannot read ${file}: ${reason}`);
    if (options.json) {
      return printJson(
        sessions.map(({ id, name, client, control, startedAt, live, messages, bytes, health, file }) => ({
          id,
          name,
          client: client.id,
          control,
          startedAt: new Date(startedAt).toISOString(),
          live,
          messages,
          bytes,
          health: health.level,
          reason: health.reason,
          file,
        })),
      );
    }
    if (sessions.length === 0) return print('No recordings yet. Try: mcpdeck list -- COMMAND');
    printTable(
      sessions.map((session) => [
        session.id,
        session.name,
        clientLabel(session.client),
        formatDateTime(session.startedAt),
        right(formatCount(session.messages)),
        right(formatBytes(session.bytes)),
        healthCell(session.health),
      ]),
      ['ID', 'SERVER', 'CLIENT', 'STARTED', right('MESSAGES'), right('SIZE'), 'HEALTH'],
    );
  },
};
