import { conflictIn } from '../../reload/failure';
import { quote, startupRule } from './pattern';

const NETWORK =
  /\bE(?:CONNREFUSED|CONNRESET|NOTFOUND|AI_AGAIN|TIMEDOUT|HOSTUNREACH|NETUNREACH)\b|connection refused|actively refused|could not connect|(?:failed|unable) to connect|can't connect|connect call failed|connection attempts failed|no such host|Name or service not known|failure in name resolution|nodename nor servname|UnknownHostException|dns error|connect(?:ion)? timed out|ServerSelectionTimeout|certificate verify failed|self.signed certificate|unable to (?:get local issuer|verify the first) certificate/i;

const NAME = String.raw`(?<name>[A-Z][A-Z\d]*(?:_[A-Z\d]+)+)`;
/** With no underscore, only the words around it show that it is a variable. */
const SHORT_NAME = String.raw`(?<name>[A-Z][A-Z\d_]{2,})`;
const VARIABLE = String.raw`(?:[Ee]nv(?:ironment)?[ .]?[Vv]ar(?:iable)?s?(?:\(s\))?|[Ee]nv)`;
const IS_MISSING = String.raw`(?:(?:is|are|was) )?(?:required|missing|undefined|empty|unset|not (?:set|defined|found|provided|configured|present)|must be (?:set|provided|defined|specified))`;
const MISSING_VARIABLE = [
  String.raw`\b${SHORT_NAME}\W{1,3}${VARIABLE} ${IS_MISSING}`,
  String.raw`${VARIABLE}\W{1,3}${SHORT_NAME}\W{1,3}${IS_MISSING}`,
  String.raw`\b(?:[Mm]issing|[Rr]equire[ds]|[Ss]et(?:ting)?|[Nn]o)\b.{0,40}?${VARIABLE}\W{1,4}${SHORT_NAME}\b`,
  String.raw`\b(?:[Mm]issing|[Rr]equires|[Ss]et(?:ting)?|[Pp]rovide|[Nn]o)\b.{0,40}?\b${SHORT_NAME}\W{1,3}${VARIABLE}\b`,
  String.raw`\b${NAME}\W{1,4}(?:and \w+ (?:${VARIABLE} )?)?(?:${IS_MISSING}|Required)`,
  String.raw`\b(?:[Mm]issing|[Pp]lease (?:set|provide|export)|must (?:set|provide)|[Rr]equires|[Nn]eeds)\b[a-z :'"$]{1,30}${NAME}\b`,
  String.raw`\b[Nn]o ${NAME} (?:set|found|provided|given|in )`,
  String.raw`^KeyError: '${SHORT_NAME}'`,
  String.raw`\b${SHORT_NAME}: (?:unbound variable|parameter (?:null or )?not set)`,
  String.raw`Could not resolve placeholder '${NAME}'`,
].map((source) => new RegExp(source));

/** The program loaded, and something around it is missing or says no. */
export const SURROUNDINGS_RULES = [
  startupRule({
    id: 'docker-unavailable',
    when: 'Docker cannot reach its daemon, or is asked for a terminal that a client does not give.',
    patterns: [
      /the input device is not a TTY|cannot attach stdin to a TTY-enabled container/,
      /Cannot connect to (?:the Docker daemon|Podman)|(?:trying|failed) to connect to the docker (?:daemon|API)|error during connect:.*docker/i,
    ],
    explain: ({ line }) =>
      line.includes('TTY')
        ? {
            title: 'Docker wants a terminal',
            cause: 'The -t flag asks for a terminal, and a client gives a server a pipe.',
            fix: 'Keep -i and drop -t.',
          }
        : {
            title: 'Docker is not reachable',
            cause: `The Docker daemon ${/permission denied/i.test(line) ? 'does not let this user in' : 'does not answer'}.`,
            fix: /permission denied/i.test(line)
              ? 'Add your user to the docker group, then log in again.'
              : 'Start Docker. If your shell sets DOCKER_HOST or DOCKER_CONTEXT, set it in the entry too.',
          },
  }),
  startupRule({
    id: 'package-not-found',
    when: 'The registry has no such package, version or image, or the package has no such command.',
    patterns: [
      /^npm (?:error|ERR!) 404 +(?:The requested resource )?'(?<name>[^']+)'/,
      /No matching (?:version|distribution) found for (?<name>\S*[^\s.])/,
      /Because (?<name>\S+) was not found in the/,
      /(?:pull access denied|manifest) for (?<name>[^\s,]+)/,
      /npm package '(?<name>[^']+)' does not exist/,
      /^npm (?:error|ERR!) (?:Missing script|could not determine executable|code E(?:404|TARGET|NOVERSIONS))|ERR_PNPM_FETCH_404|^error: GET \S+ - 404|No solution found when resolving|executable .* is not provided by|^error: Script not found/,
    ],
    explain: ({ name, line }) => ({
      title: 'Package not found',
      cause: name
        ? `The registry does not offer ${name}.`
        : `The package manager found nothing to run: ${quote(line)}.`,
      fix: 'Check the name and the version. A private package also needs its registry and login to be set where the client starts it.',
    }),
  }),
  startupRule({
    id: 'registry-unreachable',
    when: 'The package manager that starts the server cannot reach its registry, or is refused by it.',
    patterns: [
      /^npm (?:error|ERR!) (?:code (?:E40[137]|E5\d\d|ENOTCACHED|ECONN\w+|ENOTFOUND|EAI_AGAIN|ETIMEDOUT|ENETUNREACH|\w*CERT\w*)|network )/,
      /Failed to (?:fetch|download):? `|ERR_PNPM_META_FETCH_FAIL|Error response from daemon: Get "https:|Could not fetch URL|^go: .*dial tcp/,
    ],
    explain: () => ({
      title: 'Registry not reachable',
      cause: 'The package manager could not fetch the server from its registry.',
      fix: 'Check the network. Put any proxy, certificate or registry variables of your shell in the entry, or install the server beforehand and run that copy.',
    }),
  }),
  startupRule({
    id: 'port-in-use',
    when: 'The server listens on a port that another process holds.',
    patterns: [
      /EADDRINUSE: |address (?:is )?already in use|only one usage of each socket address|port (?:\d+ )?(?:is|was) (?:already )?(?:in use|allocated)|EADDRINUSE/i,
    ],
    explain(_, { lines }) {
      const port = lines.map((line) => conflictIn([line])?.port).find(Boolean);
      return {
        title: port ? `Port ${port} is in use` : 'Port in use',
        cause: `Another process, often a second copy of this server, holds ${port ? `port ${port}` : 'the port that it listens on'}.`,
        fix: 'Stop the other process or choose another port. Clients may start several copies, so a stdio server should survive a taken port.',
      };
    },
  }),
  startupRule({
    id: 'lock-held',
    when: 'The server needs a lock or a database file that another process holds.',
    during: 'either',
    explain: ({ line }, { lines }) =>
      conflictIn(lines) && {
        title: 'Lock held by another process',
        cause: `Another process, often a second copy of this server, holds what it needs: ${quote(line)}.`,
        fix: 'Stop the other copy ("mcpdeck ps" lists them), or give each its own data folder. If none is running, delete the lock file.',
      },
  }),
  startupRule({
    id: 'missing-variable',
    when: 'The server exits with an error that names an environment variable that it needs.',
    patterns: MISSING_VARIABLE,
    // The reports of zod and pydantic-settings, which spread over lines.
    across: [
      /"path": \[\s+"(?<name>[A-Z][A-Z\d_]{2,})"\s+\],\s+"message": "(?:Required|.*received undefined)/,
      /validation errors? for \w*(?:Settings|Config|Env)\w*\n(?<name>\w+)\n\s+Field required/,
    ],
    explain(match, { launch }) {
      const name = match.name?.toUpperCase() ?? '';
      return launch?.envNames.includes(name)
        ? {
            title: `${name} is not accepted`,
            cause: `It asks for ${name}, which it was given, so the value is empty or not of the right form.`,
            fix: `Check the value of ${name} in the entry, and any variable that the value refers to.`,
          }
        : {
            title: `${name} is not set`,
            cause: `It needs the variable ${name}, which it was not given.`,
            fix: `Set ${name} in the entry's environment. Many clients do not pass on what your shell exports.`,
          };
    },
  }),
  startupRule({
    id: 'credentials-refused',
    when: 'The server exits because a service refuses its key, token or password.',
    patterns: [
      /\b401\b.{0,20}Unauthorized|(?:status|HTTP|error)\D{0,12}401\b|authentication failed|AuthenticationError|Access denied for user|bad credentials|invalid_(?:auth|grant|client)|(?:invalid|incorrect|expired) (?:api[ _-]?key|(?:access |auth )?token|credentials)\b|token (?:has |is )?expired|Unable to locate credentials/i,
    ],
    explain: ({ line }) => ({
      title: 'Credentials refused',
      cause: `It could not sign in to a service that it needs: ${quote(line)}.`,
      fix: 'Renew the key, token or password in the entry, and check that no placeholder is left there.',
    }),
  }),
  startupRule({
    id: 'permission-denied',
    when: 'The server may not read, write or run something, or its folder is read-only.',
    patterns: [
      /\bE(?:ACCES|PERM|ROFS)\b[: ]/,
      /permission denied|read-only file system|operation not permitted|access (?:to the path .* )?is denied|AccessDeniedException|readonly database|NotCapable: Requires|Requires \w+ access/i,
    ],
    isInCode: true,
    explain: ({ line }, { launch }) => ({
      title: /EROFS|read-?only/i.test(line) ? 'Read-only folder' : 'Permission denied',
      cause: `It was refused something that it needs: ${quote(line)}.`,
      fix: /--allow-/.test(line)
        ? 'Add the --allow flag that Deno names.'
        : launch?.cwd === '/'
          ? 'It was started in /, where a relative path cannot be written. Have it use an absolute path in a folder of yours.'
          : 'Give your user access to it, or have the server use an absolute path in a folder of yours.',
    }),
  }),
  startupRule({
    id: 'disk-full',
    when: 'The server cannot write because the disk is full.',
    patterns: [/no space left on device|disk quota exceeded|not enough space on the disk|disk is full/i],
    explain: () => ({
      title: 'Disk full',
      cause: 'The disk that it writes to has no room left.',
      fix: 'Free some space, or have it write elsewhere.',
    }),
  }),
  startupRule({
    id: 'service-unreachable',
    when: 'The server cannot connect to a database or another service as it starts.',
    during: 'either',
    patterns: [NETWORK],
    explain: ({ line }, { lines, exit }) =>
      // A server that is still running and has said more since has got past it.
      (exit !== undefined || lines.at(-1)?.trim() === line) && {
        title: 'A service it needs is not reachable',
        cause: `It could not connect to a service that it needs: ${quote(line)}.`,
        fix: /certificate/i.test(line)
          ? 'Give it your certificate authority in the entry: NODE_EXTRA_CA_CERTS for Node, SSL_CERT_FILE for most others.'
          : "Start that service, and check its address and any proxy variables in the entry. In a container, localhost is the container's own.",
      },
  }),
  startupRule({
    id: 'bad-arguments',
    when: 'The server exits with its usage text, or complains of an argument.',
    patterns: [
      /\b(?:unknown|unrecogni[sz]ed|invalid|illegal|unexpected|no such) (?:shorthand )?(?:option|flag|(?:sub)?command|arguments?(?=:? +['"`-]|: \w)|choice)\b/i,
      /arguments are required|required (?:option|argument|flag)|required arguments were not|flag provided but not defined|(?:too many|not enough) arguments|^\W*(?:error: )?missing (?:option|argument|command)/i,
      /^\s*usage(?::| of )/i,
    ],
    explain: ({ line }) =>
      !/^TypeError(?! \[ERR_PARSE_ARGS)/.test(line) && {
        title: 'Wrong arguments',
        cause: `It does not accept the arguments that it was given: ${quote(line)}.`,
        fix: 'Compare the arguments with its usage text. Each flag and each value is an item of its own, with no shell quotes.',
      },
  }),
  startupRule({
    id: 'missing-file',
    when: 'The server exits because a file or folder that it opens is not there.',
    patterns: [
      /(?:ENOENT: no such file or directory, \w+|No such file or directory:|Could not find file) '(?<name>[^']+)'/,
      /\b(?:open|stat) (?<name>\S+): no such file or directory/,
      /no such file or directory|NoSuchFileException|unable to open database file|\b(?:file|directory|directories|folder|path)\b.{0,200}(?:does not exist|not found)|None of the specified directories/i,
    ],
    isInCode: true,
    explain: ({ name, line }, { launch }) => ({
      title: 'A file it needs is missing',
      cause: name
        ? `It opens ${name}, which is not there.`
        : `Something that it opens is not there: ${quote(line)}.`,
      fix: `Create it or correct the path. A relative path counts from ${launch?.cwd ?? 'the folder that the client chose'}, and no shell expands ~.`,
    }),
  }),
];
