import { COMMENT, STANDARD, TEXT, type Syntax } from '../syntax.ts';

export const syntax: Syntax = {
  ...STANDARD,
  inert: String.raw`${COMMENT}|${TEXT}|\[[^\]]*\]|\x60[^\x60]*\x60`,
  keepsTextAsText: true,
};
