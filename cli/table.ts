import { stripVTControlCharacters } from 'node:util';
import colors from 'picocolors';
import textTable from 'text-table';

const stringLength = (text: string): number => stripVTControlCharacters(text).length;

/** Aligned columns with no borders, as kubectl prints them. */
export const table = (titles: string[], rows: string[][]): string =>
  textTable([titles.map(colors.bold), ...rows], { stringLength });
