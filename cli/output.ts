import { oneLine } from '../shared/runtime/text.ts';

export const EXIT = { fine: 0, error: 1, notAsWanted: 2 } as const;

/** Text from a record or a server, made harmless for a terminal. */
export const plain = (text: string): string => oneLine(text, 4000);

export const print = (text: string): void => void process.stdout.write(`${text}\n`);

/** For people, not pipes: progress and notes go to standard error. */
export const note = (text: string): void => void process.stderr.write(`${text}\n`);

/** JSON leaves these as they are, and a terminal may obey them. */
const UNESCAPED_CONTROLS = /[\u007f-\u009f\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

export const jsonText = (data: unknown, indent?: number): string =>
  JSON.stringify(data, null, indent).replace(
    UNESCAPED_CONTROLS,
    (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

export const printJson = (data: unknown): void => print(jsonText(data, 2));

/** The closing section of a command's `--help`. */
export const examples = (...lines: string[]): string =>
  `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`;

/** With --json it is a structured line, as the log's are. */
export const warn = (event: string, message: string, json: boolean | undefined): void =>
  note(json ? jsonText({ severity: 'WARNING', event, message }) : message);
