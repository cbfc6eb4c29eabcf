import { Option } from 'commander';
import { clientLabel } from '../../../shared/clients/identity';
import { formatBytes, formatCount, formatDateTime } from '../../../shared/common/format';
import { describePruned, MAX_LIMIT_MIB } from '../../../shared/session/recording-settings';
import { dataPaths } from '../../core/os/paths';
import { pinnedIds, readLabels } from '../../core/sessions/labels';
import { JSON_OPTION, wholeNumber, type CliCommand } from '../command';
import { healthCell, print, printError, printJson, printTable, right } from '../output';

const mib = wholeNumber(1, MAX_LIMIT_MIB);

const CHANGES = [
  new Option('--name <text>', 'name a session; an empty text takes the name away'),
  new Option('--pin', 'never prune these sessions'),
  new Option('--unpin', 'let them be pruned again').conflicts('pin'),
  new Option('--delete', 'delete them; inventory history stays').conflicts(['name', 'pin', 'unpin']),
  new Option('--force', 'with --delete: even those whose history cannot be saved, as on a full disk'),
  new Option('--payloads <on|off>', 'whether arguments, results and logs are recorded for these servers')
    .choices(['on', 'off'])
    .conflicts(['name', 'pin', 'unpin', 'delete']),
  ...[
    new Option('--session-limit <MiB>', 'the size of one session (512 unless set)').argParser(mib),
    new Option('--total-limit <MiB>', 'the size of all recordings (2048 unless set)').argParser(mib),
    new Option('--prune', 'delete now what is over the limit'),
  ].map((option) => option.conflicts(['name', 'pin', 'unpin', 'delete', 'payloads'])),
];

export const sessions: CliCommand = {
  usage: '[SESSION... | SERVER...]',
  summary: 'List, name, pin or delete recordings',
  options: [...CHANGES, new Option('--yes', 'delete without asking'), JSON_OPTION],
  examples: [
    'sessions',
    `sessions --json | jq -r '.[0].file'`,
    `sessions latest --pin --name 'Before the upgrade'`,
    'sessions 20270102-080000-abc123 --delete',
    'sessions --payloads off orders',
  ],
  async run(invocation) {
    const { options, operands } = invocation;
    if (operands.length > 0 || CHANGES.some((option) => option.attributeName() in options))
      return (await import('../session-changes')).changeSessions(invocation);
    const { SessionCatalogue } = await import('../../core/sessions/catalogue');
    const { liveSessions } = await import('../../core/control/client');
    const { readPruned } = await import('../../core/sessions/prune');
    const paths = dataPaths();
    const { sessions, unreadable } = await new SessionCatalogue(paths).list(await liveSessions(paths));
    for (const { file, reason } of unreadable) printError(`warning: Cannot read ${file}: ${reason}`);
    const [labels, pinned] = [readLabels(paths), pinnedIds(paths)];
    if (options.json) {
      return printJson(
        sessions.map(
          ({ id, name, client, control, startedAt, live, messages, bytes, health, file, imported }) => ({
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
            label: labels.get(id) ?? null,
            pinned: pinned.has(id),
            imported: imported !== undefined,
          }),
        ),
      );
    }
    if (sessions.length === 0)
      return print(
        unreadable.length > 0
          ? 'No recording could be read.'
          : 'No recordings yet. Try: mcpdeck list -- COMMAND',
      );
    printTable(
      sessions.map((session) => [
        session.id,
        [
          session.name,
          labels.has(session.id) && `"${labels.get(session.id)}"`,
          pinned.has(session.id) && '(pinned)',
          session.imported && '(imported)',
        ]
          .filter(Boolean)
          .join(' '),
        clientLabel(session.client),
        formatDateTime(session.startedAt),
        right(formatCount(session.messages)),
        right(formatBytes(session.bytes)),
        healthCell(session.health),
      ]),
      ['ID', 'SERVER', 'CLIENT', 'STARTED', right('MESSAGES'), right('SIZE'), 'HEALTH'],
    );
    const pruned = readPruned(paths);
    if (pruned.length > 0) print(describePruned(pruned), 'dim');
  },
};
