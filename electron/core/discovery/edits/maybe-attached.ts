import { codeOf } from '../../../../shared/common/errors';
import type { MaybeAttached } from '../../../../shared/configs/configured';
import { mentionsTap } from '../../../../shared/configs/tap-prefix';
import { fileProblem } from '../../os/file-problem';
import { readConfig } from '../configs/read-config';
import type { ConfigScan } from '../configs/scan';

function judgeByText(file: string, reason: string): MaybeAttached[] {
  try {
    // Without its NULs, UTF-16 can be searched too.
    return mentionsTap(readConfig(file).text.replaceAll('\0', '')) ? [{ file, reason, namesTap: true }] : [];
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return [];
    return [{ file, reason: `It cannot be read: ${fileProblem(error)}`, namesTap: false }];
  }
}

/** The files that may start the tap although the scan has no attached entry for it. `edited`: those we attached. */
export function findMaybeAttached(
  { problems, entries, files }: ConfigScan,
  edited: string[],
): MaybeAttached[] {
  const invalid = entries.filter(
    ({ problem, attached, raw }) => problem && !attached && mentionsTap(JSON.stringify(raw)),
  );
  const found = [
    ...problems.flatMap(({ file, message }) => judgeByText(file, `It cannot be read: ${message}`)),
    ...invalid.map(({ file, name, problem }) => ({
      file,
      reason: `Its entry ${name} is invalid: ${problem}`,
      namesTap: true,
    })),
    ...edited
      .filter((file) => !files.includes(file))
      .flatMap((file) => judgeByText(file, 'It is read only when named with --config')),
  ];
  return [...new Map(found.map((one) => [one.file, one])).values()];
}
