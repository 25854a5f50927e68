/** Git never asks for a password. Offline it may use no protocol, as a partial clone fetches what it lacks. */
export function gitEnv(offline: boolean): NodeJS.ProcessEnv {
  return { ...process.env, GIT_TERMINAL_PROMPT: '0', ...(offline && { GIT_ALLOW_PROTOCOL: 'none' }) };
}
