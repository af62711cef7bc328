import { COMMENT, STANDARD, TEXT, type Syntax } from '../syntax.ts';

export const syntax: Syntax = {
  ...STANDARD,
  inert: String.raw`${COMMENT}|\b[Nn]?[Qq]'(?:\[[^]*?\]|\{[^]*?\}|\([^]*?\)|<[^]*?>|(?<tag>\S)[^]*?\k<tag>)'|${TEXT}`,
};
