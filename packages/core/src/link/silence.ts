/**
 * Call the result every heartbeat with the bytes read so far. It is true once none have come for three. Counting
 * bytes, not frames, lets one huge frame take its time.
 */
export function silenceDetector(): (bytesRead: number) => boolean {
  let heard = 0;
  let silences = 0;
  return (bytesRead) => {
    silences = bytesRead === heard ? silences + 1 : 0;
    heard = bytesRead;
    return silences >= 3;
  };
}
