import { withoutEscapes } from '../core/os/launcher-escapes';
import { parseTapOptions } from '../tap/options';
import { runTap } from '../tap/tap';

// A client waits while the tap starts, so the tap loads nothing that the other commands need.
const words = process.argv.slice(2).map(withoutEscapes);
const tapOptions = words[0] === 'tap' ? parseTapOptions(words.slice(1)) : undefined;
// The full command line also explains what is wrong with a tap command.
void (tapOptions ? runTap(tapOptions) : import('./program').then(({ runProgram }) => runProgram(words)));
