import type { WebSocket } from 'ws';
import { MAX_JSON_DEPTH } from '../../shared/common/json';
import type { Channel } from '../../shared/common/rpc';

/** Room for the largest snapshot file, with its quotes escaped. */
export const MAX_CALL_BYTES = 128 * 2 ** 20;
/** Parsed and checked, a value takes hundreds of times its bytes. This is room for a list of every session. */
const MAX_VALUES = 500_000;
/** Objects and arrays in JSON that travels as text, such as a snapshot or a tool's arguments. */
const MAX_QUOTED_CONTAINERS = 4_000_000;
/** A page that is this far behind has stopped reading. */
const MAX_UNSENT_BYTES = 256 * 2 ** 20;
const MESSAGE_TOO_BIG = 1009;

const [QUOTE, BACKSLASH, COMMA, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\,[]{}');

/** Running out of memory cannot be caught, so a message is measured before it is parsed. */
function fitsInMemory(json: Buffer): boolean {
  let isQuoted = false;
  let depth = 0;
  let values = 0;
  let quotedContainers = 0;
  for (let at = 0; at < json.length; at++) {
    const byte = json[at];
    const opens = byte === OPEN_ARRAY || byte === OPEN_OBJECT;
    if (byte === QUOTE) isQuoted = !isQuoted;
    else if (isQuoted) {
      if (byte === BACKSLASH) at++;
      else if (opens && ++quotedContainers > MAX_QUOTED_CONTAINERS) return false;
    } else if (opens || byte === COMMA) {
      if (++values > MAX_VALUES || (opens && ++depth > MAX_JSON_DEPTH)) return false;
    } else if (byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) depth--;
  }
  return true;
}

/** A page that sends too much or reads too little loses its connection, and nothing else is affected. */
export function webSocketChannel(socket: WebSocket): Channel {
  return {
    post: (text) => (socket.bufferedAmount > MAX_UNSENT_BYTES ? socket.terminate() : socket.send(text)),
    on: (listener) =>
      socket.on('message', (data: Buffer) =>
        fitsInMemory(data) ? listener(data.toString()) : socket.close(MESSAGE_TOO_BIG),
      ),
  };
}
