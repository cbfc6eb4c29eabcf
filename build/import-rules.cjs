/**
 * @param {string} name
 * @param {string} from
 * @param {object} to
 */
const forbid = (name, from, to) => ({ name, severity: 'error', from: { path: from }, to });

const NODE = { dependencyTypes: ['core'] };

module.exports = {
  forbidden: [
    forbid('shared-stands-alone', '^shared/', {
      path: '^(electron|renderer|node_modules/(electron|svelte))/',
    }),
    forbid('no-node-in-the-page', '^(shared|renderer)/', NODE),
    forbid('renderer-uses-only-the-api', '^renderer/', { path: '^(electron|node_modules/electron)/' }),
    forbid('no-renderer-outside-the-page', '^electron/', { path: '^renderer/' }),
    forbid('core-knows-no-entry-point', '^electron/core/', { path: '^electron/(?!core/)' }),
    forbid('electron-only-in-main-and-preload', '^electron/(?!main/|preload/)', {
      path: '^(node_modules/electron(-store)?|electron/(main|preload))/',
    }),
    forbid('no-sdk-in-the-tap', '^electron/tap/', {
      path: '^node_modules/(@modelcontextprotocol|zod)/',
      reachable: true,
    }),
    forbid('no-test-or-build-code-in-the-product', '^(electron|renderer|shared)/', {
      path: '^(test|build)/',
    }),
    // A form's editors nest as its schema does.
    forbid('no-cycles', '^(electron|renderer|shared)/(?!workbench/form/\\w+Editor)', { circular: true }),
    forbid('everything-resolves', '^(electron|renderer|shared)/', { couldNotResolve: true }),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['import', 'require', 'node', 'default'],
      mainFields: ['module', 'main'],
    },
  },
};
