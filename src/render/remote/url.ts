const WITH_SCHEME = /^[a-z][a-z\d+.-]*:\/\/(?:[^/]*@)?([^/]*)(.*)$/is;
const SCP_LIKE = /^(?:[^/@]+@)?([^/:@]+):(.*)$/s;

/** `host/path`, the same for the ssh, scp-like, https and oci spellings of one place. For comparing only. */
export function normaliseUrl(url: string): string {
  const text = url.trim().toLowerCase();
  const [, host, path] = WITH_SCHEME.exec(text) ?? SCP_LIKE.exec(text) ?? [];
  const parts = (host === undefined ? text : `${host.replace(/:(22|80|443)$/, '')}/${path}`).split('/');
  return parts
    .map((part) => part.replace(/\.git$/, ''))
    .filter(Boolean)
    .join('/');
}

/** A text whose URLs have lost their user, password and query, any of which may be a credential. */
export function withoutCredentials(text: string): string {
  // A lone ssh user, nearly always `git`, is part of the address. `::` follows the getter in Helmfile's URLs.
  return text
    .replace(/(ssh)?:\/\/([^\s/]*)@/gi, (whole, ssh = '', login) => (ssh && !login.includes(':') ? whole : `${ssh}://`))
    .replace(/((?::\/\/|::)[^\s?'"]{0,2000})\?[^\s'"]*/g, '$1');
}

/** The same for a text that is one whole address, of which only a lone `ref` or `version` stays in the query. */
export function shownAddress(address: string): string {
  return address.replace(/\?(?!(?:ref|version)=[^&]*$).*/s, '').replace(/(:\/\/)(?:[^/]*|[^/:@]*:[^@]*)@/, '$1');
}

export function isLoopback({ hostname }: URL): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}
