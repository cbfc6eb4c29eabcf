import { codeOf, messageOf } from '../../../shared/common/errors';

const CAUSES = new Map<unknown, string>([
  ['ENOSPC', 'the disk is full'],
  ['EDQUOT', 'the disk quota is used up'],
  ['EROFS', 'the file system is read-only'],
  ['EACCES', 'permission is denied'],
  ['EPERM', 'the system does not permit it'],
  ['EBUSY', 'the file is in use'],
  ['EFBIG', 'the file would be too large'],
  ['EIO', 'the disk reported an error'],
  ['ENOTDIR', 'a file is where a folder should be'],
  ['EEXIST', 'another file is in the way'],
  ['ENOENT', 'the file or its folder is gone'],
]);

/** Why a file could not be read or written, to follow a colon. */
export function fileProblem(error: unknown): string {
  return CAUSES.get(codeOf(error)) ?? messageOf(error);
}
