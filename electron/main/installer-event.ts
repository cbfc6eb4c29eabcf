import { messageOf } from '../../shared/common/errors';
import { SQUIRREL_EVENTS } from '../core/services/install/squirrel';

const handle = SQUIRREL_EVENTS.get(process.argv[1]);
if (handle) {
  try {
    handle();
  } catch (error) {
    // Thrown, it would become a dialog that holds the installer up.
    console.error(messageOf(error));
  }
  process.exit();
}
