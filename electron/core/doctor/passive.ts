import { DECK_CLIENT } from '../../../shared/clients/identity';
import { groupBy } from '../../../shared/common/group-by';
import type { PlacedFinding } from '../../../shared/doctor/api';
import type { ConfigFinding } from '../../../shared/doctor/config';
import { rootCauses, WORST_FIRST, type Finding } from '../../../shared/doctor/finding';
import { mutedRules, type Muted } from '../../../shared/doctor/muting';
import { PROCESS_EVIDENCE } from '../../../shared/doctor/session/process-rules';
import type { InstanceView } from '../../../shared/health/instance-view';
import type { ServerDefinition } from '../../../shared/servers/definition';
import { ownKey } from '../../../shared/servers/name';
import { examineCommand, examineUrl } from '../discovery/config-checks';
import type { Machine } from '../discovery/configs/locations';
import { commandSpecOf } from '../run/own-spec';
import { isUrlSpec } from '../run/spec';

export function markMuted(findings: PlacedFinding[], muted: Muted): PlacedFinding[] {
  return findings.map((finding) => ({
    ...finding,
    muted: finding.server !== undefined && mutedRules(muted, finding.server).includes(finding.rule),
  }));
}

export function ownFindings(server: ServerDefinition, machine: Machine): PlacedFinding[] {
  const place = { server: server.name, client: DECK_CLIENT, ref: { instance: ownKey(server.name) } };
  const spec = commandSpecOf(server, machine.env);
  const findings = isUrlSpec(spec) ? examineUrl(spec, machine) : examineCommand(spec, machine);
  return findings.map((finding) => ({ ...finding, ...place }));
}

export function placeConfigFinding({ entry, ...finding }: ConfigFinding): PlacedFinding {
  return { ...finding, ref: entry === undefined ? undefined : { configured: entry } };
}

export function findingsOfInstance(
  { name, client, key }: InstanceView,
  findings: Finding[],
): PlacedFinding[] {
  return findings.map((finding) => ({ ...finding, server: name, client: client.id, ref: { instance: key } }));
}

function withProcessesOf(copy: Finding, finding: PlacedFinding): PlacedFinding {
  const more = copy.evidence.find(({ title }) => title === PROCESS_EVIDENCE)?.lines;
  if (!more) return finding;
  const evidence = finding.evidence.map((part) =>
    part.title === PROCESS_EVIDENCE ? { ...part, lines: [...new Set([...part.lines, ...more])] } : part,
  );
  return { ...finding, evidence };
}

/** One of our own servers has findings of its definition and of its instance, and one may explain the other. */
function withoutSymptoms(findings: PlacedFinding[]): PlacedFinding[] {
  const byInstance = groupBy(findings, (finding) =>
    finding.ref && 'instance' in finding.ref ? finding.ref.instance : finding,
  );
  return [...byInstance.values()].flatMap(rootCauses);
}

/** Worst first. What several copies of a server share, or an instance with its entry, is said once. */
export function mergeFindings(findings: PlacedFinding[], muted: Muted): PlacedFinding[] {
  const distinct = new Map<string, PlacedFinding>();
  for (const finding of withoutSymptoms(findings)) {
    const { server, client, rule, cause, location } = finding;
    // Several clients may read one line of one file.
    const key = JSON.stringify([server, rule, cause, location ?? client]);
    const first = distinct.get(key);
    distinct.set(key, first ? withProcessesOf(finding, first) : finding);
  }
  return markMuted([...distinct.values()], muted).sort(
    (a, b) => WORST_FIRST[a.severity] - WORST_FIRST[b.severity],
  );
}
