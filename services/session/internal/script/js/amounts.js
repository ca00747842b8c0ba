// Amounts, as people and pages write them.

const AMOUNT = /^([^\d-]*)(-?)(\d(?:[\d.,'’\s]*\d)?)[.,]?(\D*)$/;

/** The page's language says what the mark in 1,234 or 1.234 is. */
function decimalMark() {
  try {
    return (1.5).toLocaleString(document.documentElement.lang || 'en').includes(',') ? ',' : '.';
  } catch {
    return '.'; // it names no language
  }
}

/** The number in a text that is one, and the letters of its unit. @type {(text: string) => {number: number, unit: string} | null} */
export function amountOf(text) {
  const [, before, sign, figures, after] = text.trim().match(AMOUNT) ?? [];
  if (!figures || /\p{L}-/u.test(before + sign)) return null; // AB-1234 is a code
  const marks = figures.match(/[.,]/g) ?? [];
  const last = marks.at(-1) ?? '';
  const groups = marks.length === 1 ? /^[1-9]\d{0,2}[.,]\d{3}$/.test(figures) && last !== decimalMark() : marks[0] === last;
  const [whole, fraction = '0'] = last && !groups ? figures.split(last) : [figures];
  if (!/^\d+(?:[.,'’\s]\d{2,3})*$/.test(whole) || /[.,]\d\d$/.test(whole) || /\D/.test(fraction)) return null;
  return { number: Number(`${sign}${whole.replace(/\D/g, '')}.${fraction}`), unit: (before + after).replace(/\P{L}/gu, '').toLowerCase() };
}
