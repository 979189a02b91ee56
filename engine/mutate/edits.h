#ifndef CEREBRO_ENGINE_MUTATE_EDITS_H_
#define CEREBRO_ENGINE_MUTATE_EDITS_H_

#include "engine/mutate/edit.h"

// The mutation operators. Each takes an input that is not empty, and returns
// false, having changed nothing, if it does not apply. A new one needs a row
// in the table of mutator.cc.

namespace cerebro::edits {

// byte_edits.cc: any data.
bool FlipBit(Edit& edit);
bool SetByte(Edit& edit);
bool AddToInteger(Edit& edit);
bool SetBoundaryValue(Edit& edit);
bool SetLengthField(Edit& edit);
bool InsertByte(Edit& edit);
bool InsertRun(Edit& edit);
bool FillBlock(Edit& edit);
bool EraseBlock(Edit& edit);
bool CloneBlock(Edit& edit);
bool CopyBlock(Edit& edit);
bool SwapBlocks(Edit& edit);
bool RepeatBlock(Edit& edit);
bool SpliceInsert(Edit& edit);
bool SpliceOverwrite(Edit& edit);
bool SpliceTail(Edit& edit);
bool ExtendPart(Edit& edit);
bool SpliceRecord(Edit& edit);

// token_edits.cc: dictionaries and compare operands.
bool InsertToken(Edit& edit);
bool OverwriteToken(Edit& edit);
bool ApplySeedHint(Edit& edit);
bool ApplyRecentHint(Edit& edit);

// text_edits.cc: words, numbers, brackets and lines.
bool SetCharacter(Edit& edit);
bool InsertCharacter(Edit& edit);
bool ReplaceWord(Edit& edit);
bool SwapKeyword(Edit& edit);
bool RenameWord(Edit& edit);
bool InsertWord(Edit& edit);
bool ChangeNumber(Edit& edit);
bool ErasePhrase(Edit& edit);
bool InsertPhrase(Edit& edit);
bool ReplacePhrase(Edit& edit);
bool WrapPhrase(Edit& edit);
bool SpliceStatement(Edit& edit);

}  // namespace cerebro::edits

#endif  // CEREBRO_ENGINE_MUTATE_EDITS_H_
