import { homedir } from 'node:os';
import { split } from 'shlex';
import { describe, expect, test } from 'vitest';
import { serverIdFor } from '../../../../electron/core/identity/server-id';
import { Masker } from '../../../../shared/masking/masker';
import { nameIn, originIn } from '../../../../shared/servers/identity';

// None of these folders exists, so nothing here turns on the machine.
const HERE = '/no/such/shop';
const ELSEWHERE = '/no/such/blog';
const SECRET = 'ghp_R4nd0mT0k3nV4lu3Th4t1sL0ngEn0ugh0123';

function started(line, cwd) {
  if (/^https?:/.test(line)) return { url: line };
  const [command, ...args] = split(line);
  return { command, args, cwd };
}
const idOf = (line, cwd = HERE) => serverIdFor('db', started(line, cwd));

/** Each program's origin, and ways to start it from `HERE`. */
const PROGRAMS = {
  '@modelcontextprotocol/server-filesystem': [
    'npx -y @modelcontextprotocol/server-filesystem /Users/me/Desktop',
    'npx @modelcontextprotocol/server-filesystem@2025.3.28 /a /b',
    'npx --yes @modelcontextprotocol/server-filesystem@latest .',
    'bunx @modelcontextprotocol/server-filesystem@^2 --dir /a',
    'pnpm dlx @modelcontextprotocol/server-filesystem',
    'npm exec -- @modelcontextprotocol/server-filesystem',
    'cmd /c npx -y @modelcontextprotocol/server-filesystem',
    `env TOKEN=${SECRET} npx -y @modelcontextprotocol/server-filesystem`,
    "bash -c 'npx -y @modelcontextprotocol/server-filesystem /a'",
    "bash -lc 'exec npx -y @modelcontextprotocol/server-filesystem'",
    'node /usr/lib/node_modules/@modelcontextprotocol/server-filesystem/dist/index.js',
  ],
  '@upstash/context7-mcp': [
    `npx -y @upstash/context7-mcp --api-key ${SECRET}`,
    'bunx -y @upstash/context7-mcp@1.0.14',
  ],
  'mcp-server-git': [
    'uvx mcp-server-git --repository /a',
    'uvx mcp-server-git@0.6.2',
    'uvx mcp-server-git==0.6.2',
    'uvx --python 3.12 mcp-server-git',
    'uvx --from mcp-server-git==0.6.2 mcp-server-git',
    'uv tool run mcp-server-git',
    'pipx run mcp-server-git',
    'mcp-server-git --repository /a',
    '/no/such/.local/bin/mcp-server-git',
  ],
  serena: [
    'uvx --from git+https://github.com/oraios/serena serena start-mcp-server',
    `uvx --from git+https://me:${SECRET}@github.com/oraios/serena@v0.1.4 serena start-mcp-server --project /a`,
  ],
  'git+https://github.com/acme/tools.git': [
    'npx git+https://github.com/acme/tools.git#v2',
    `npx git+https://${SECRET}@github.com/acme/tools.git`,
  ],
  'ghcr.io/github/github-mcp-server': [
    'docker run -i --rm -e GITHUB_PERSONAL_ACCESS_TOKEN ghcr.io/github/github-mcp-server',
    `docker run -i --rm -e TOKEN=${SECRET} ghcr.io/github/github-mcp-server:v0.5.0 stdio`,
    `docker run -i ghcr.io/github/github-mcp-server@sha256:${'ab12'.repeat(16)}`,
    `podman run -i ghcr.io/github/github-mcp-server:v1@sha256:${'cd34'.repeat(16)}`,
  ],
  'mcp/postgres': [`docker run -i --rm mcp/postgres postgresql://me:${SECRET}@db/shop`],
  'localhost:5000/tools': ['docker run -i localhost:5000/tools', 'docker run -i localhost:5000/tools:2'],
  mcp_server_time: ['python -m mcp_server_time', 'python3.12 -u -m mcp_server_time --local-timezone UTC'],
  'github.com/acme/tools/cmd/mcp': [
    'go run github.com/acme/tools/cmd/mcp@latest',
    'go run github.com/acme/tools/cmd/mcp@v1.2.0 stdio',
  ],
  'github-mcp-server': ['/usr/local/bin/github-mcp-server stdio', '/no/such/go/bin/github-mcp-server stdio'],
  [HERE]: [
    'node dist/index.js',
    `node ${HERE}/build/index.js --token ${SECRET}`,
    'node --env-file .env -r dotenv/config server.js',
    'npx tsx src/index.ts',
    'bun run src/index.ts',
    'deno run -A main.ts',
    'npm run start',
    'npm start',
    'python server.py',
    '.venv/bin/python server.py',
    `${HERE}/.venv/bin/shop-mcp`,
    'uv run shop-mcp',
    'uv run --with mcp mcp run server.py',
    'uvx --from . shop-mcp',
    'poetry run python -m shop',
    'go run .',
    'go run main.go',
    'go run ./cmd/mcp',
    'cargo run --release',
    './target/release/shop',
    'dotnet run',
    'java -jar target/shop-1.0.jar',
    'java -Xmx1g -jar target/shop-2.0.jar',
    "sh -c 'node dist/index.js'",
  ],
  [ELSEWHERE]: [
    `node ${ELSEWHERE}/dist/index.js`,
    'node ../blog/dist/index.js',
    `uv --directory ${ELSEWHERE} run blog.py`,
    `uv run --directory ${ELSEWHERE} blog-mcp`,
    `uv run --directory=${ELSEWHERE} blog-mcp`,
    `uv run --project ${ELSEWHERE} python -m blog`,
    `uvx --from ${ELSEWHERE} blog-mcp`,
    `${ELSEWHERE}/.venv/bin/python ${ELSEWHERE}/server.py`,
    `${ELSEWHERE}/.venv/bin/python -m blog`,
    `npm --prefix ${ELSEWHERE} run start`,
    `npm run start --prefix ${ELSEWHERE}`,
    `npx ${ELSEWHERE}`,
    `go -C ${ELSEWHERE} run .`,
    `cargo run --manifest-path ${ELSEWHERE}/Cargo.toml`,
    `dotnet run --project ${ELSEWHERE}`,
    `dotnet run --project ${ELSEWHERE}/Blog.csproj --no-build`,
    `dotnet ${ELSEWHERE}/bin/Debug/net8.0/Blog.dll`,
    `dotnet ${ELSEWHERE}/bin/Release/net9.0/Blog.dll`,
    `java -jar ${ELSEWHERE}/build/libs/blog-0.1.jar`,
    `sh -c 'cd ${ELSEWHERE} && node dist/index.js'`,
    `bash -c 'source ~/.nvm/nvm.sh && node ${ELSEWHERE}/dist/index.js'`,
    `bash -c 'export TOKEN=${SECRET}; cd ${ELSEWHERE} && npm start'`,
    `sh -c 'TOKEN=${SECRET} node ${ELSEWHERE}/index.js'`,
    `bash -c 'cd ${ELSEWHERE} && source .venv/bin/activate && python server.py'`,
  ],
  'https://mcp.example.test': [
    'https://mcp.example.test/mcp',
    'https://mcp.example.test:443/sse',
    `https://me:${SECRET}@mcp.example.test/s/${SECRET}/mcp?key=${SECRET}`,
  ],
  'http://localhost:3000': ['http://localhost:3000/mcp'],
  'http://localhost:3001': ['http://localhost:3001/mcp'],
};
const CASES = Object.entries(PROGRAMS).flatMap(([origin, lines]) => lines.map((line) => [line, origin]));

/** Programs that the same wrapper starts. */
const DIFFERENT = [
  ['npx -y mcp-remote https://a.example.test/sse', 'npx -y mcp-remote https://b.example.test/sse'],
  ['npx -y @smithery/cli@latest run @a/one', 'npx -y @smithery/cli@latest run @b/two'],
  ['npx github:acme/one', 'npx github:acme/two'],
  ['deno run -A npm:one', 'deno run -A npm:two'],
  ['deno run -A jsr:@acme/one', 'deno run -A jsr:@acme/two'],
  ['docker exec -i one server', 'docker exec -i two server'],
  ['ssh one.example.test server', 'ssh two.example.test server'],
  ['ssh -i ~/.ssh/key -p 22 me@one server', 'ssh -i ~/.ssh/key -p 22 me@two server'],
  ['wsl node /a/index.js', 'wsl node /b/index.js'],
  ['cmd /c "npx -y one"', 'cmd /c "npx -y two"'],
];

describe.skipIf(process.platform === 'win32')("a server's id", () => {
  test.each(CASES)('%s comes from %s', (line, origin) => {
    expect([nameIn(idOf(line)), originIn(idOf(line))]).toEqual(['db', origin]);
  });

  test.each(DIFFERENT)('%s is not %s', (one, other) => expect(idOf(one)).not.toBe(idOf(other)));

  test.each([
    'docker compose run --rm -i mcp',
    'make serve',
    'npm start',
    './run.sh',
    'php artisan mcp:start',
  ])('%s is another server in another folder', (line) => expect(idOf(line)).not.toBe(idOf(line, ELSEWHERE)));

  test.each([
    'npx -y mcp-remote https://mcp.example.test/s/SECRET/sse --header "Authorization: Bearer SECRET"',
    'docker run -i --unknown-option SECRET mcp/tools',
    'uvx --extra-index-url https://pypi.example.test/SECRET/simple tools',
    'npx https://example.test/SECRET/tools.tgz',
    'sh -c "TOKEN=SECRET tools"',
    'sh -c "echo SECRET | tools"',
    'ssh me:SECRET@host.example.test tools',
    'node -e "start(\'SECRET\')"',
  ])('%s gives an id without the secret', (line) => {
    expect(idOf(line.replaceAll('SECRET', SECRET))).not.toContain(SECRET.slice(4));
  });

  test.each(CASES.filter(([line]) => line.includes(SECRET) && !/^https?:/.test(line)))(
    '%s is no other server in its recording, where it is masked',
    (line) => {
      const { command, args, cwd } = started(line, HERE);
      const masker = new Masker();
      masker.learn({}, args);
      expect([idOf(line), 'db']).toContain(serverIdFor('db', { command, args: masker.args(args), cwd }));
    },
  );

  test('a folder with a space or under the home folder is found in a shell line', () => {
    expect(idOf(`sh -c 'node "/no/such/my shop/index.js"'`)).toBe('db </no/such/my shop>');
    for (const home of ['~', '$HOME'])
      expect(idOf(`sh -c 'cd ${home}/no/such && npm start'`)).toBe(idOf('npm start', `${homedir()}/no/such`));
  });

  // `programOf` takes the value of an option that it does not know for the program.
  test.each([
    ['uvx --extra-index-url https://pypi.example.test/simple tools', 'tools'],
    ['docker run -i --gpus all mcp/tools', 'mcp/tools'],
    ['docker run -i --shm-size 2g mcp/tools', 'mcp/tools'],
  ])('%s comes from %s', (line, origin) => expect(originIn(idOf(line))).toBe(origin));

  test('an entry whose folder is not known has the id of its tap, or else the name alone', () => {
    for (const [line] of CASES) expect([idOf(line), 'db']).toContain(serverIdFor('db', started(line)));
  });

  test('a command with the tap before it is the same server', () => {
    for (const [line] of CASES.filter(([line]) => !/^https?:/.test(line)))
      expect(idOf(`mcpdeck tap --name db -- ${line}`), line).toBe(idOf(line));
  });
});
