import { fstatSync, writeFileSync } from 'node:fs';

/** Writes a result. On a file, Node's own stream takes a short write for a whole one, and so misses a disk that fills. */
export function print(text: string): void {
  const { stdout } = process;
  try {
    if (fstatSync(stdout.fd).isFile()) writeFileSync(stdout.fd, text);
    else stdout.write(text);
  } catch (error) {
    stdout.emit('error', error);
  }
}
