// The little of Node that the example uses. Node's full types would also change the globals of the page scripts.
declare module 'node:process' {
  export const env: Record<string, string | undefined>;
  export function exit(status: number): never;
}
