import { stripVTControlCharacters } from 'node:util';
import type { StoreView } from '../shared/operator/view.ts';
import { byName } from '../shared/runtime/names.ts';
import { plain } from './output.ts';
import { phaseText, statusTable, tally } from './status-text.ts';

const REDRAW_MS = 100;

/** Shows stores as they change. */
export interface Progress {
  update(view: StoreView): void;
  gone(name: string): void;
  /** A line that stays. */
  say(text: string): void;
  end(): void;
}

/** One line for each change, for a pipe or a log. */
function plainLines(note: (text: string) => void): Progress {
  const shown = new Map<string, string>();
  const show = (name: string, key: string, text: string): void => {
    if (shown.get(name) !== key) note(`${plain(name)}: ${text}`);
    shown.set(name, key);
  };
  return {
    update: ({ name, phase, reason, message }) =>
      show(
        name,
        `${phase} ${reason} ${phase === 'Progressing' ? message : ''}`,
        `${phaseText(phase)}${message ? `: ${plain(message)}` : ''}`,
      ),
    gone: (name) => show(name, '', 'removed'),
    say: note,
    end: () => undefined,
  };
}

/** A table that is redrawn in place, with the stores that need attention first. */
async function liveTable(stream: NodeJS.WriteStream, note: (text: string) => void): Promise<Progress> {
  const draw = (await import('log-update')).createLogUpdate(stream, { showCursor: true });
  const views = new Map<string, StoreView>();
  let timer: NodeJS.Timeout | undefined;
  const redraw = (): void => {
    timer = undefined;
    const all = [...views.values()].sort((a, b) => Number(a.asWanted) - Number(b.asWanted) || byName(a, b));
    // What overflows the screen is lost from the top, so a line that wraps must count for more.
    let room = (stream.rows || 24) - 4;
    const lines = statusTable(all.slice(0, Math.max(1, room))).split('\n');
    const fitting = lines.filter(
      (line) => (room -= Math.ceil(stripVTControlCharacters(line).length / (stream.columns || 80))) >= 0,
    );
    draw(`${fitting.join('\n')}\n\n${tally(all)}`);
  };
  const soon = (): void => void (timer ??= setTimeout(redraw, REDRAW_MS));
  return {
    update: (view) => (views.set(view.name, view), soon()),
    gone: (name) => (views.delete(name), soon()),
    say: (text) => (draw.clear(), note(text), soon()),
    end: () => (clearTimeout(timer), draw.clear()),
  };
}

export async function startProgress(stream: NodeJS.WriteStream = process.stderr): Promise<Progress> {
  const note = (text: string): void => void stream.write(`${text}\n`);
  return stream.isTTY && process.env.TERM !== 'dumb' ? liveTable(stream, note) : plainLines(note);
}
