import '@fontsource-variable/inter';
import '@fontsource-variable/jetbrains-mono';
import { mount } from 'svelte';
import App from './app/App.svelte';
import { runCommand } from './app/commands';
import { handleCommands } from './state/deck.svelte';
import './common/theme.css';

handleCommands(runCommand);
mount(App, { target: document.body });
