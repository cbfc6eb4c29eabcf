// In this order: an installer's event must end the process before it takes the lock or starts a server.
import './installer-event';
import './main';
