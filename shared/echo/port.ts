export const ECHO_PORT = 3000;
