/** Token counts. `input` includes `cached`. A count that the server did not give stays `null`. */
export interface Usage {
  input: number | null;
  output: number | null;
  cached: number | null;
}
