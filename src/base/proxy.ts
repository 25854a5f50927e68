// Chooses a proxy as kubectl, Helm and other Go programs do.
import { BlockList, isIP } from 'node:net';
import { UsageError } from './errors.ts';

export function isLoopback({ hostname }: URL): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}

/** An address with no scheme is that of an HTTP proxy. */
export function proxyUrl(address: string): string {
  const url = address.includes('://') ? address : `http://${address}`;
  if (!URL.canParse(url)) throw new UsageError('the address of the proxy is not a URL');
  return url;
}

/** Go's rules, which unlike those of Node's libraries take address ranges in NO_PROXY. */
export function proxyFromEnvironment(server: URL, env: NodeJS.ProcessEnv): string | undefined {
  const variable = (name: string): string | undefined => env[name] || env[name.toLowerCase()] || undefined;
  const secure = server.protocol === 'https:';
  const host = server.hostname.replace(/^\[|\]$/g, '');
  const port = server.port || (secure ? '443' : '80');
  const exceptions = (variable('NO_PROXY') ?? '').toLowerCase().split(',');
  if (isLoopback(server) || exceptions.some((exception) => covers(exception.trim(), host, port))) return undefined;
  return variable(secure ? 'HTTPS_PROXY' : 'HTTP_PROXY');
}

function covers(exception: string, host: string, port: string): boolean {
  const [network = '', bits] = exception.split('/');
  if (bits && isIP(network) && isIP(host) === isIP(network)) {
    const [family, width] = isIP(host) === 4 ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
    if (!/^\d+$/.test(bits) || Number(bits) > width) return false;
    const range = new BlockList();
    range.addSubnet(network, Number(bits), family);
    return range.check(host, family);
  }
  const name = exception.endsWith(`:${port}`) ? exception.slice(0, -port.length - 1) : exception;
  const domain = name.replace(/^\*?\./, '');
  return name === '*' || name === host || (!!domain && !isIP(host) && host.endsWith(`.${domain}`));
}
