const WITH_SIGN_POINT_OR_EXPONENT = /^(?!\d+$)[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

/** Whether it could be a number or text, and they would differ: 1.50 is a price, and 1.10 a version. 007 is a code. */
export function isUnclearNumber(text: string): boolean {
  return WITH_SIGN_POINT_OR_EXPONENT.test(text) && String(Number(text)) !== text;
}
