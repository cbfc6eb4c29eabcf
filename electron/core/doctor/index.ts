export { Fix } from '../attach/fix';
export { examine } from './examine';
export { OwnFix } from './own-fix';
export { ownFindings, placeConfigFinding, placeOn, together } from './passive';
