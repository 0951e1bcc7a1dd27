import { listOf } from '../../runtime/text.ts';
import type { Facts } from '../facts.ts';
import type { Finding, Ruling } from '../finding.ts';
import { describeStep, writesToGoogle } from '../step.ts';

/** For a store that is observed or suspended, the writes become a report. */
export function underHandsOff({ handsOff, off }: Facts, ruling: Required<Ruling>): Required<Ruling> {
  if (!handsOff) return ruling;
  const writes = ruling.steps.filter(writesToGoogle).map(describeStep);
  const report: Finding = {
    ...handsOff,
    phase: 'Waiting',
    message: `${handsOff.message} Google differs from git, and the operator would ${listOf(writes)}.`,
    alert: off ? undefined : { kind: 'DriftCorrected', done: 'Corrected nothing.' },
  };
  return {
    ...ruling,
    steps: ruling.steps.filter((step) => !writesToGoogle(step)),
    findings: [writes.length > 0 ? report : handsOff, ...ruling.findings],
  };
}
