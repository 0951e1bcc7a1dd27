import stringWidth from 'fast-string-width';
import colors from 'picocolors';
import textTable from 'text-table';

/** Aligned columns with no borders, as kubectl prints them. */
export const table = (titles: string[], rows: string[][]): string =>
  textTable([titles.map(colors.bold), ...rows], { stringLength: stringWidth });
