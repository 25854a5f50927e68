// The forms that Kubernetes asks of names and numbers, with its own words for each.

import type { Json } from '../../../repo/json.ts';

/** Returns what is wrong with a value. */
export type Form = (value: Json) => string | undefined;

export function text(pattern: RegExp, complaint: string, longest = Number.POSITIVE_INFINITY): Form {
  return (value) => {
    if (typeof value !== 'string') return undefined;
    if (value.length > longest) return `must be no more than ${longest} characters`;
    return pattern.test(value) ? undefined : complaint;
  };
}

export const all =
  (...forms: Form[]): Form =>
  (value) =>
    forms.map((form) => form(value)).find(Boolean);

export const atMost = (characters: number): Form => text(/^/, '', characters);

export function between(least: number, most = Number.POSITIVE_INFINITY): Form {
  const complaint = Number.isFinite(most)
    ? `must be between ${least} and ${most}, inclusive`
    : `must be greater than or equal to ${least}`;
  return (value) => (typeof value === 'number' && (value < least || value > most) ? complaint : undefined);
}

const LABEL = '[a-z0-9]([-a-z0-9]*[a-z0-9])?';
const WORD = /^[A-Za-z0-9]([-\w.]*[A-Za-z0-9])?$/;
const ALPHANUMERIC_ENDS = 'and must start and end with an alphanumeric character';

export const label = text(
  new RegExp(`^${LABEL}$`),
  `a lowercase RFC 1123 label must consist of lower case alphanumeric characters or '-', ${ALPHANUMERIC_ENDS}`,
  63,
);
const DNS_1035 =
  "a DNS-1035 label must consist of lower case alphanumeric characters or '-', start with an alphabetic character, and end with an alphanumeric character";
export const serviceName = text(new RegExp(`^${LABEL}$`), DNS_1035, 63);
export const noLeadingDigit = text(/^(?!\d)/, DNS_1035);
export const subdomain = text(
  new RegExp(`^${LABEL}(\\.${LABEL})*$`),
  `a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters, '-' or '.', ${ALPHANUMERIC_ENDS}`,
  253,
);
export const host: Form = (value) => subdomain(String(value).replace(/^\*\./, ''));
export const pathSegment = text(/^(?!\.\.?$)[^/%]*$/, "may not be '.' or '..', and may not contain '/' or '%'");
export const labelValue = text(
  WORD,
  `a valid label must be an empty string or consist of alphanumeric characters, '-', '_' or '.', ${ALPHANUMERIC_ENDS}`,
  63,
);
const namePart = text(
  WORD,
  `name part must consist of alphanumeric characters, '-', '_' or '.', ${ALPHANUMERIC_ENDS}`,
  63,
);
export const qualifiedName: Form = (value) => {
  const [first = '', ...rest] = String(value).split('/');
  return rest.length === 0 ? namePart(first) : (subdomain(first) ?? namePart(rest.join('/')));
};
export const dataKey = text(
  /^(?!\.$|\.\.)[-.\w]+$/,
  "a valid config key must consist of alphanumeric characters, '-', '_' or '.'",
  253,
);
export const portName = text(
  /^(?=.*[a-z])(?!.*--)[a-z0-9]([-a-z0-9]*[a-z0-9])?$/,
  'must contain only alpha-numeric characters (a-z, 0-9), and hyphens (-), and at least one letter',
  15,
);
export const portNumber = between(1, 65535);
export const port = all(portNumber, portName);
export const nonNegative = between(0);
export const countOrPercent = all(
  nonNegative,
  text(/^\d+%$/, "a valid percent string must be a numeric string followed by an ending '%'"),
);
export const relativePath = text(/^(?!\/)(?!(.*\/)?\.\.(\/|$))/, "must be a relative path, and must not contain '..'");
export const address = text(/^(\d+(\.\d+){3}|[\da-f.]*:[\da-f:.]*)$/i, 'must be a valid IP address');
export const cidr = text(/^[\da-f.:]+\/\d+$/i, 'must be a valid CIDR value');
export const fileMode = between(0, 0o777);
