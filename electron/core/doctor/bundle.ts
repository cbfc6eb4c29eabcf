import { release } from 'node:os';
import { isAbsolute } from 'node:path';
import { version } from '../../../package.json';
import type { Examination } from '../../../shared/doctor/examination';
import type { Finding } from '../../../shared/doctor/finding';
import { Masker } from '../../../shared/masking/masker';
import { emptyDigest, pushBounded } from '../../../shared/session/digest';
import { foldRecord } from '../../../shared/session/fold';
import { parseRecord } from '../../../shared/session/journal';
import { textOfPart } from '../../../shared/session/parts';
import { JournalTail } from '../sessions/journal-reader';

/** The start has the handshake, and the end has the failure. */
const [FIRST_RECORDS, LAST_RECORDS] = [50, 200];
const RECORD_CHARACTERS = 20_000;

export interface BundleParts {
  findings: Finding[];
  examination?: Examination;
  journal?: string;
  /** The environment of the doctor's copy. A recording knows only names. */
  env?: NodeJS.ProcessEnv;
}

async function readJournal(file: string) {
  const digest = emptyDigest();
  const [first, last]: [object[], object[]] = [[], []];
  let records = 0;
  const tail = new JournalTail(file, (line, place) => {
    const record = parseRecord(line);
    foldRecord(digest, record, place);
    if (record.from === 'stderr') return;
    const text = textOfPart({ record, line });
    const cut = text.length > RECORD_CHARACTERS && { cutFrom: text.length };
    const kept = {
      time: new Date(record.time),
      from: record.from,
      text: text.slice(0, RECORD_CHARACTERS),
      ...cut,
    };
    pushBounded(records++ < FIRST_RECORDS ? first : last, kept, LAST_RECORDS);
  });
  await tail.catchUp();
  const leftOut = records - first.length - last.length;
  return {
    digest,
    name: tail.header?.name,
    wire: [...first, ...(leftOut > 0 ? [{ leftOut }] : []), ...last],
  };
}

/** What someone else needs to understand a failure, as JSON. */
export async function failureBundle({ findings, examination, journal, env }: BundleParts): Promise<string> {
  const { digest, name, wire = [] } = journal ? await readJournal(journal) : {};
  const { launch, http, stderrTail = [] } = digest?.run ?? {};
  const { server, protocolVersion } = digest?.inventories.at(-1) ?? {};
  const { node, electron } = process.versions;
  const bundle = {
    format: 1,
    createdAt: new Date(),
    server: examination?.server ?? name,
    versions: {
      ...{ mcpdeck: version, node, electron, system: `${process.platform} ${release()} ${process.arch}` },
      ...{ server, client: digest?.client, protocolVersion },
    },
    findings,
    startedAs: examination?.startedAs,
    ladder: examination?.ladder,
    launch: launch && { ...launch, envNames: undefined },
    endpoint: http?.endpoint,
    environment: (launch?.envNames ?? Object.keys(env ?? {})).map((variable) => ({
      name: variable,
      bytes: env && Buffer.byteLength(env[variable] ?? ''),
    })),
    exit: digest?.lastExit && { ...digest.lastExit, time: new Date(digest.lastExit.time) },
    stderr: digest?.lastCrash?.stderrTail ?? stderrTail,
    wire,
  };
  // It leaves the machine, so a value that a server echoed is masked whatever its name. Paths are evidence.
  const masker = new Masker();
  masker.learnValues(Object.values(env ?? {}).flatMap((value) => (value && !isAbsolute(value) ? value : [])));
  return `${masker.json(JSON.stringify(bundle, null, 2))}\n`;
}
