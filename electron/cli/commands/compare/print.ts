import { bySeverity, SEVERITIES } from '../../../../shared/changes/change';
import { describeCounts, footnotes, toMarkdown, type Report } from '../../../../shared/compare/report';
import type { JsonOption } from '../../common/command';
import { print, printJson, printTable, type Style } from '../../common/output';

const STYLES: Record<string, Style> = { breaking: 'red', review: 'yellow', compatible: 'green' };

export interface ReportOptions extends JsonOption {
  markdown?: boolean;
  showHidden?: boolean;
  failOn?: string;
}

/** Gives the exit status. */
export function printReport(
  report: Report,
  { json, markdown, showHidden, failOn = 'breaking' }: ReportOptions,
): number {
  const { changes, hidden, impacts, notes, tokens, labels, skipped } = report;
  changes.sort(bySeverity);
  if (json) {
    printJson({
      before: labels[0],
      after: labels[1],
      changes,
      hidden,
      recordedCalls: impacts,
      tokens: tokens ? { before: tokens[0], after: tokens[1] } : null,
      notes,
      skipped,
    });
  } else if (markdown) {
    print(toMarkdown(report));
  } else {
    print(labels.join(' → '), 'bold');
    const shown = [
      ...changes,
      ...(showHidden ? hidden.map((change) => ({ ...change, severity: 'spelling' })) : []),
    ];
    printTable(
      shown.map(({ severity, kind, name, message }) => [
        { text: severity, style: STYLES[severity] ?? 'dim' },
        `${kind} ${name}`,
        message,
      ]),
    );
    print(`${shown.length > 0 ? '\n' : ''}${describeCounts(changes)}.`, 'bold');
    for (const line of footnotes(report)) print(line, 'dim');
  }
  const threshold = failOn === 'any' ? SEVERITIES.length : (SEVERITIES as readonly string[]).indexOf(failOn);
  return changes.some(({ severity }) => SEVERITIES.indexOf(severity) <= threshold) ? 1 : 0;
}
