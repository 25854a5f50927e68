import { fstatSync, writeFileSync } from 'node:fs';

export const COULD_NOT_RUN = 2;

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

/** Node would end with a stack and exit code 1, which here means findings. */
export function stopIfOutputFails(): void {
  process.stderr.on('error', () => process.exit(COULD_NOT_RUN));
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    const reason = error.code === 'EPIPE' ? 'the pipe was closed' : error.message;
    process.stderr.write(`error: cannot write the output: ${reason}\n`);
    process.exit(COULD_NOT_RUN);
  });
}
