import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { ApplyOptions } from '../shared/apply/changes.ts';

/** A state folder or a log beside the specs must not hide their commit, and so switch off the check of its age. */
const mayBeSpec = (path: string): boolean => /\.(ya?ml|json)$/i.test(path) && !/(^|\/)\.[^.]/.test(path);

const folderOf = (path: string): string =>
  statSync(path, { throwIfNoEntry: false })?.isDirectory() ? path : dirname(path);

/**
 * The commit that the specs come from: the one given, or else HEAD if git holds exactly these files.
 * Git runs where the specs are, and its absence only means that less is known.
 */
export function revisionOf(
  paths: readonly string[],
  given: string | undefined,
): Pick<ApplyOptions, 'revision' | 'isAncestor'> {
  const files = paths.filter((path) => path !== '-').map((path) => resolve(path));
  const cwd = folderOf(files[0] ?? '.');
  const git = (...args: string[]): { status: number | null; stdout: string | null } =>
    spawnSync('git', ['--literal-pathspecs', ...args], { cwd, encoding: 'utf8' });
  const isAncestor = (older: string, newer: string): boolean | undefined => {
    const { status } = git('merge-base', '--is-ancestor', older, newer);
    return status === 0 || status === 1 ? status === 0 : undefined;
  };

  if (given === undefined && files.length !== paths.length) return {};
  const [sha, seconds] =
    git('log', '-1', '--format=%H %ct', `${given ?? 'HEAD'}^{commit}`, '--')
      .stdout?.trim()
      .split(' ') ?? [];
  if (!sha) return given === undefined ? {} : { revision: { sha: given }, isAncestor };
  const isExactly = (): boolean => {
    const untracked = git('ls-files', '-z', '--others', '--', ...files);
    return (
      untracked.status === 0 &&
      !untracked.stdout?.split('\0').some(mayBeSpec) &&
      git('diff', '--quiet', 'HEAD', '--', ...files).status === 0 &&
      git('ls-files', '--error-unmatch', '--', ...files).status === 0
    );
  };
  return given !== undefined || isExactly()
    ? { revision: { sha, committedAt: Number(seconds) * 1000 }, isAncestor }
    : {};
}
