// Most of the page's code, and none of it needed to show the overview.
export { default as Dialogs } from './Dialogs.svelte';
export { default as Questions } from '../screens/workbench/questions/Questions.svelte';
export { default as Screen } from './Screen.svelte';
