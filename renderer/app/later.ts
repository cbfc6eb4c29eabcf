// Half of the page's code, and none of it needed to show the overview.
export { default as Questions } from '../workbench/questions/Questions.svelte';
export { default as Screen } from './Screen.svelte';
