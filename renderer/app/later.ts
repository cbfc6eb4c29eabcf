// Most of the page's code, and none of it needed to show the overview.
export { default as ClientDialogs } from '../clients/ClientDialogs.svelte';
export { default as ServerDialogs } from '../servers/ServerDialogs.svelte';
export { default as Questions } from '../workbench/questions/Questions.svelte';
export { default as Screen } from './Screen.svelte';
