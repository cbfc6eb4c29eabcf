export { Fix } from '../discovery/edits/fix';
export { examine } from './examine';
export { OwnFix } from './own-fix';
export { findingsOfInstance, mergeFindings, ownFindings, placeConfigFinding } from './passive';
